"""Has a judge rewrite passages, and keeps only the answers that say what their passage said."""
