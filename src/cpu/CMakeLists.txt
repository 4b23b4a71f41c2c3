target_sources(nnpool PRIVATE cpu.cc threads.cc)
