"""A writer's own check: do my earlier texts stand out, for this draft, from a crowd?"""
