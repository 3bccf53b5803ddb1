"""Prints the best seconds of PyTorch's copy of so many bytes from pinned memory to the GPU."""

import sys
import time

import torch

host = torch.ones(int(sys.argv[1]), dtype=torch.uint8).pin_memory()
on_gpu = host.cuda()
seconds = []
for _ in range(5):
    start = time.perf_counter()
    on_gpu.copy_(host)
    torch.cuda.synchronize()
    seconds.append(time.perf_counter() - start)
print(min(seconds))
