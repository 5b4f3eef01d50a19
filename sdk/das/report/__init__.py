"""The audit in words, tables and charts. It is for DAS's own packages, and may change."""
