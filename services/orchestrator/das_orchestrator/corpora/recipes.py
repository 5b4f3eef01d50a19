"""Refuses to compare embeddings that were made differently."""

from das import Corpus, Recipe
from das.errors import SetupError


def check_encoder(corpus: Corpus, recipe: Recipe) -> None:
    stored = corpus.contents.recipe
    if recipe.encoder and recipe.encoder_fingerprint != stored.encoder_fingerprint:
        raise SetupError(
            f"The weights of {stored.encoder} have changed since the corpus {corpus.name} was "
            "indexed. Restore that model, or index the corpus again with --replace."
        )


def check_recipe(corpus: Corpus, recipe: Recipe) -> None:
    check_encoder(corpus, recipe)
    stored = corpus.contents.recipe.feature_version
    if recipe.feature_version != stored:
        raise SetupError(
            f"The corpus {corpus.name} has style features of version {stored}, and the embedder "
            f"makes version {recipe.feature_version}. Run `das corpus rebuild {corpus.name}`."
        )
