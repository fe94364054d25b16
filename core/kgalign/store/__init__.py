"""What the API and the workers share: the database, the queue and the blob store."""
