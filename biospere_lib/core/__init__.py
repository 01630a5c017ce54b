"""What every layer builds on: embeddings, maps, neighbours and linear algebra."""
