"""Products and regression against double precision, and the choice of a device."""

import numpy as np
import pytest
import torch
from conftest import noise

import biospere_lib as bs
from biospere_lib.core import devices, linalg
from biospere_lib.core.linalg import cross, dots, ridge


@pytest.fixture(autouse=True)
def through_onednn(monkeypatch):
    """Also on processors that would leave it unused."""
    monkeypatch.setattr(linalg, "_ONEDNN", torch.backends.mkldnn.is_available())


def test_large_products_equal_double_precision():
    x, y, bias = noise(301, 77), noise(503, 77, 1), noise(503, 1, 2)[:, 0]
    expected = (x.double() @ y.double().T + bias).float()
    torch.testing.assert_close(dots(x, y, bias), expected, atol=1e-4, rtol=0)


def test_large_products_have_the_gradient_of_plain_ones():
    x, y = noise(77, 301).requires_grad_(), noise(77, 503, 1).requires_grad_()
    ours, plain = (torch.autograd.grad(p.sin().sum(), (x, y)) for p in (cross(x, y), x.T @ y))
    torch.testing.assert_close(ours, plain, atol=1e-3, rtol=0)


def test_ridge_regression_is_least_squares_on_padded_rows():
    x, y = noise(40, 5).double(), noise(40, 3, 1).double()
    padding = (0.3 * x.square().sum() / 5).sqrt() * torch.eye(5)
    expected = np.linalg.lstsq(torch.cat([x, padding]), torch.cat([y, torch.zeros(5, 3)]))[0]
    np.testing.assert_allclose(ridge(x.T @ x, x.T @ y, 0.3), expected, atol=1e-6)


def test_a_gpu_that_is_counted_but_runs_nothing_is_not_used(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert (devices.usable_gpus(), devices.resolve_device("auto").type) == (0, "cpu")
    with pytest.raises(bs.InputError, match="cannot run on it"):
        devices.resolve_device("cuda")
