"""Graph neural networks that embed both graphs in one space, trained on sampled batches."""
