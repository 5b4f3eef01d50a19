"""Orders one pool by a judge's verdicts. It knows nothing of gRPC or storage."""
