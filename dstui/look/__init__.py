"""The step between reading and building: how the rows were gathered, and how to hold them out."""
