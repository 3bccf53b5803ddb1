import os
import signal
import threading

import pytest


@pytest.mark.parametrize(
    ("name", "result"), [("spin_in_kernel", 1023_000), ("spin_in_team", 4000), ("spin_on_host", 32)]
)
def test_ctrl_c_ends_an_endless_loop(sample, device, name, result):
    function = sample.on(device)[name]
    assert function(1) == result
    if device != "opencl" or name == "spin_on_host":
        # The timer is a Python thread, so this also shows that the call releases the GIL.
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            function(0)
    assert function(1) == result
