import numpy as np
import pytest

from parsuite.parser import eisner


def test_python_cannot_call_an_inner_kernel_even_once_it_is_compiled():
    splits = np.zeros((2, 2), np.int32)
    assert eisner.best_projective_tree(np.zeros((2, 2), np.float32)).tolist() == [0, 0]
    with pytest.raises(TypeError, match="only a kernel may call it"):
        eisner._trace(splits, splits, 1)
