"""Claims of the lecture on recurrent networks."""

SOURCE = 'Visa, "Neural Computation", lecture 12 on recurrent networks, 2005'
