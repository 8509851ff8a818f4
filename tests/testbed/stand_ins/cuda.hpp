#pragma once

/// The CUDA runtime is linked into the library at `path`, so each of its functions is made to jump to a
/// stand-in. Those give out ordinary memory, and start no kernel. The jumps are x86-64's.
void replaceCudaRuntime(const char* path, void* library, int deviceOfRank);
