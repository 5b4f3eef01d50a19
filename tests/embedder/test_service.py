import grpc

from das.v1 import embedder_pb2 as pb
from das.v1.embedder_pb2_grpc import EmbedderStub
from das_linking.features.counts import count_features


def test_locate_gives_each_candidate_its_own_habits_in_order(das_command):
    target = "Well, whilst it rains, we wait."
    candidate = "They wait whilst we work."
    shared = [pb.Contribution(feature=f, weight=1) for f in count_features([target])[0].indices]
    batch = [pb.SharedFeatures(text=text, contributions=shared) for text in ("No", candidate)]
    with grpc.insecure_channel(das_command.serve("embedder").address) as channel:
        locate = EmbedderStub(channel).Locate
        unlike, like = locate(pb.LocateRequest(target=target, candidates=batch, limit=9)).candidates
        assert not locate(pb.LocateRequest(target=target, limit=9)).candidates
    assert not unlike.habits
    assert "whilst" in [habit.in_target for habit in like.habits]
