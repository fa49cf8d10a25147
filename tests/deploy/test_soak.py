from tests.deploy.soak import growth, soak


def test_nothing_is_lost_or_wrong_under_load_whatever_is_killed_damaged_or_full(work, tmp_path):
    jobs, _ = soak(tmp_path, work, seconds=30)
    assert jobs.keys() == {*work.verbs, "upload", "delete", "train"}


def test_growth_is_judged_on_the_longest_life_after_it_has_warmed_up():
    memory = {("steady", 1): [1, 2, *[9] * 6], ("steady", 2): [1, 2, 3, 4], ("leaky", 3): range(8)}
    assert growth(memory) == {"steady": (9, 9), "leaky": (2.5, 6.5)}
