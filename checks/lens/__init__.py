"""Claims of the Lens simulator's manual."""

SOURCE = "The Lens simulator's manual, on simple recurrent networks"
