"""What an AI agent needs of a memory: claims, policies, recall, councils and instruments."""
