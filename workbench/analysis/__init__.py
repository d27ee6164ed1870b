"""What helps to write LFs and gold labels: previews, searches, suggestions and queues."""
