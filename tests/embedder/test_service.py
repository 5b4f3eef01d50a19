import grpc

from das.v1 import embedder_pb2 as pb
from das.v1.embedder_pb2_grpc import EmbedderStub
from das_linking.features.counts import count_features


def test_locate_answers_for_one_candidate_as_it_does_in_a_batch(das_command):
    target = "Well, whilst it rains, we wait."
    candidate = "They wait whilst we work."
    shared = [pb.Contribution(feature=f, weight=1) for f in count_features([target])[0].indices]
    batch = [pb.SharedFeatures(text=text, contributions=shared) for text in ("No", candidate)]
    with grpc.insecure_channel(das_command.serve("embedder").address) as channel:
        locate = EmbedderStub(channel).Locate
        one = locate(
            pb.LocateRequest(target=target, candidate=candidate, contributions=shared, limit=9)
        )
        both = locate(pb.LocateRequest(target=target, candidates=batch, limit=9))
    assert "whilst" in [habit.in_target for habit in one.habits]
    assert [list(found.habits) for found in both.candidates] == [[], list(one.habits)]
