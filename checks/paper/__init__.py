"""Claims of the paper."""

SOURCE = (
    'Park, Yi and Ji, "Analysis of Recurrent Neural Network and Predictions", '
    "Symmetry 12(4), 615, 2020"
)
