import subprocess
import sys

EXPLAIN = """
import sys, pathlib
from pipelines import failures, terminal
terminal.log_file = pathlib.Path(sys.argv[1])
print(failures.unforeseen(RuntimeError("disk I/O error")))
"""


def test_an_unforeseen_error_is_put_down_to_the_disk_only_if_that_is_full(user_namespaces, tmp_path):
    script = 'mount -t tmpfs -o size=4m none "$0" && : > "$4" && "$@" && { cat /dev/zero > "$4"; "$@"; }'
    explain = [sys.executable, "-c", EXPLAIN, tmp_path / "log"]
    command = ["unshare", "-rm", "sh", "-c", script, tmp_path, *explain]
    *roomy, full = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert roomy[0] == "RuntimeError: disk I/O error" and "report it" in roomy[1]
    assert full.startswith("A disk is full")
