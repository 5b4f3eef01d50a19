"""Tries each part of a deployment with a real call."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass

from das import Corpus, Finding, JudgeInfo
from das.errors import JudgeFailed, NotFound, SetupError, Unavailable
from das_orchestrator.corpora.pairing import describe_unknown
from das_orchestrator.corpora.recipes import check_recipe
from das_orchestrator.gateways import JudgeGateway
from das_orchestrator.search.searcher import Searcher
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import REVISION
from das_serving.server.interceptor import to_safe_error
from das_serving.wire.messages import RankRequest
from das_serving.wire.peer import Peer

_TEXTS = ("Well, I reckon it'll rain.", "Precipitation is expected.", "Well, I reckon it won't.")


@dataclass(frozen=True)
class Diagnosis:
    """Runs the checks behind readiness and `das doctor`."""

    database: Database
    peers: Mapping[str, Peer]
    searcher: Searcher

    async def check_ready(self) -> None:
        """Raise unless the database, the embedder and the retriever are ready.

        Indexing and retrieval need no judge.
        """
        await self.database.ping()
        for name in ("embedder", "retriever"):
            if not await self.peers[name].is_ready():
                raise Unavailable(f"The {name} is not ready. Its log says why.")
        await self.searcher.corpora.pairing.check_once()

    async def findings(self) -> list[Finding]:
        parts = {
            "database": self._database(),
            "embedder": self._embedder(),
            "retriever": self._retriever(),
        }
        found = list(await asyncio.gather(*map(_tried, parts, parts.values())))
        if all(finding.ok for finding in found):
            found.append(await _tried("store", self._store()))
            found.append(await _tried("corpora", self._corpora()))
            found.append(await _tried("unknown data", self._unknown()))
        if gateway := self.searcher.judge:
            found.append(await _tried("judge", self._judges()))
            for judge in await gateway.judges() if found[-1].ok else []:
                # Trying it would download a model that nobody has asked for.
                if judge.on_request:
                    continue
                found.append(await _tried(f"judge {judge.name}", _rank(gateway, judge)))
        return found

    async def _database(self) -> str:
        if await self.database.is_damaged():
            raise SetupError("state.db is damaged. Stop any server, and run `das corpus recover`.")
        return f"{'SQLite' if self.database.is_sqlite else 'PostgreSQL'}, schema {REVISION}"

    async def _embedder(self) -> str:
        await self.peers["embedder"].is_ready()
        embedder = self.searcher.embedder
        recipe = (await embedder.embed(_TEXTS, await embedder.encoder())).recipe
        return f"features of version {recipe.feature_version}, encoder: {recipe.encoder or 'none'}"

    async def _retriever(self) -> str:
        await self.peers["retriever"].is_ready()
        stored = await self.searcher.corpora.pairing.check()
        count = len(stored.generations)
        return f"its store answers, with {count} generation{'' if count == 1 else 's'}"

    async def _store(self) -> str:
        found = await self.searcher.retriever.store_faults()
        faults = list(found.general)
        for corpus in await self.searcher.corpora.lasting():
            for part in await self.searcher.corpora.parts(corpus):
                if fault := found.by_generation.get(part.generation):
                    faults.append(f"The corpus {corpus.name}: {fault}")
        if faults:
            raise SetupError(" ".join(faults))
        return "no fault in its release, copies or snapshots"

    async def _unknown(self) -> str:
        if unknown := await self.searcher.corpora.pairing.unknown():
            raise SetupError(describe_unknown(unknown))
        if files := self.database.files_set_aside():
            raise SetupError(
                f"A recovery kept the damaged database, as {', '.join(map(str, files))}. "
                "No removal reaches the jobs in it, so delete it once your corpora are back."
            )
        return "none"

    async def _corpora(self) -> str:
        """Verify every corpus, by reading every stored byte."""
        corpora = await self.searcher.corpora.lasting()
        stored = await self.searcher.retriever.inventory()
        recipe = (await self.searcher.embedder.embed(_TEXTS)).recipe
        faults = [
            f"A removal from {name} is owed, and searches still find its documents. If the store "
            "takes writes again, repeat it, and it says what holds it up."
            for name in await self.searcher.corpora.catalog.owed_removals()
        ]
        for corpus in corpora:
            try:
                await self._verify(corpus, stored.generations)
                check_recipe(corpus, recipe)
            except (SetupError, NotFound) as fault:
                faults.append(str(fault))
        if faults:
            raise SetupError(" ".join(faults))
        detail = f"{len(corpora)}, all stored, whole and current"
        if old := [corpus.name for corpus in corpora if corpus.contents.format_version == 1]:
            detail += (
                f". Format 1 kept no checksums, so earlier damage to {', '.join(old)} could go "
                "unseen: `das corpus rebuild` rules that out"
            )
        return detail

    async def _verify(self, corpus: Corpus, stored: Sequence[str]) -> None:
        if any(part.generation not in stored for part in await self.searcher.corpora.parts(corpus)):
            raise SetupError(
                f"The retriever has lost the corpus {corpus.name}. "
                "Restore its storage, or run `das corpus recover` to go on from what is left."
            )
        await self.searcher.retriever.describe(corpus.generation, verify=True)

    async def _judges(self) -> str:
        await self.peers["judge"].is_ready()
        return "offers " + (
            ", ".join(judge.name for judge in await self.searcher.judges()) or "no judge"
        )


async def _rank(gateway: JudgeGateway, judge: JudgeInfo) -> str:
    verdict = await gateway.rank(RankRequest(judge.name, _TEXTS[0], _TEXTS[1:], no_cache=True))
    if not verdict.order:
        raise JudgeFailed(
            f"No verdict, because {verdict.failure}. Try another model, or its --judge-profile."
        )
    return f"{verdict.model or judge.kind} gave a verdict"


async def _tried(part: str, attempt: Awaitable[str]) -> Finding:
    try:
        return Finding(part, True, await attempt)
    except Exception as error:
        return Finding(part, False, str(to_safe_error(error)))
