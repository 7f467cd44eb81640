"""What goes wrong with a frame that is drawn beside the run fails the run."""

import resource

import pytest

from harness import cavity

LARGE = """output = { every = 1; fields = ();
    pictures = ( { field = "u"; width = 3840; window = { x = (0, 0.8); }; } ); };"""


@pytest.mark.parametrize(
    ("kind", "limit", "message"),
    [
        (resource.RLIMIT_DATA, 80 << 20, "out of host memory"),
        (resource.RLIMIT_FSIZE, 60 << 10, "u_000000.png: File too large"),
    ],
)
def test_a_failed_frame_is_reported_and_gets_no_checkpoint(run, kind, limit, message):
    result = run(
        cavity(time="steps = 0;", extra=LARGE),
        status=1,
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        restore_signals=False,  # Python ignores SIGXFSZ
    )
    assert message in result.stderr
    assert result.summary["status"] == "failed"
    assert not [*result.folder.glob("*.png"), *result.folder.glob("checkpoint.h5")]
    assert "<img" not in (result.folder / "report.html").read_text()
