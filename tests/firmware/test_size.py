"""Holds the runtime to its size on a Cortex-M4."""

import shutil

import pytest

from firmware.size import bytes_an_op, engine_size
from support.examples import MODES


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="no Arm compiler")
@pytest.mark.parametrize("mode", MODES)
def test_one_mode_takes_a_kibibyte_and_four_bytes_an_op(mode, tmp_path):
    assert engine_size(tmp_path, mode, cores=1) <= 1024
    assert bytes_an_op(tmp_path, mode)[1] <= 4
