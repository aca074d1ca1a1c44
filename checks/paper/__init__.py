"""The claims of "Analysis of Recurrent Neural Network and Predictions"."""
