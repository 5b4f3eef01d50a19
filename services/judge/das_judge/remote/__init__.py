"""The remote judge: LLMRank on an OpenAI-compatible endpoint."""
