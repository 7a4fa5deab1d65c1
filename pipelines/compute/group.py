"""Joining a training's workers in a PyTorch process group: NCCL on GPUs, and Gloo on CPUs.

Ray Train's own set-up would listen on every interface. This listens at the node's address alone.
"""

import ipaddress
import os
import socket
from datetime import timedelta

import psutil
import ray.train
import torch
from ray.train.collective import broadcast_from_rank_zero
from torch import distributed

_TIMEOUT = timedelta(days=1)
"""The driver's watchdog decides when a training has stalled."""


def join(gpu: bool) -> str:
    """Returns this worker's device."""
    device = "cpu"
    if gpu:
        from ray.train.torch import get_device

        torch.cuda.set_device(device := str(get_device()))
    context = ray.train.get_context()
    rank, size = context.get_world_rank(), context.get_world_size()
    if size > 1:
        own = ray.util.get_node_ip_address()
        os.environ.setdefault("GLOO_SOCKET_IFNAME", _interface(own))
        os.environ.setdefault("NCCL_SOCKET_IFNAME", f"={_interface(own)}")
        listener = None if rank else socket.create_server((own, 0))
        host, port = broadcast_from_rank_zero(listener and listener.getsockname())
        descriptor = listener.detach() if listener else None
        store = distributed.TCPStore(host, port, size, not rank, _TIMEOUT, master_listen_fd=descriptor)
        backend = "nccl" if gpu else "gloo"
        distributed.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=_TIMEOUT)
    return device


def _interface(address: str) -> str:
    """The narrowest network that holds the address."""
    networks = {
        ipaddress.ip_network(f"{own.address}/{own.netmask}", strict=False): name
        for name, addresses in psutil.net_if_addrs().items()
        for own in addresses
        if own.family == socket.AF_INET
    }
    holding = (network for network in networks if ipaddress.ip_address(address) in network)
    return networks[max(holding, key=lambda network: network.prefixlen)]
