# Builds the CUB peer into build/peers/cub.

NVCC ?= nvcc
NVCCFLAGS ?= -arch=native
BUILD := ../../../../build/peers
OBJECTS := $(patsubst %.cu,$(BUILD)/objects/%.o,$(wildcard *.cu))

$(BUILD)/cub: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) -Xlinker -s -o $@ $^ -lcusparse

$(BUILD)/objects/%.o: %.cu $(wildcard *.cuh)
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) -O3 -std=c++17 --extended-lambda --expt-relaxed-constexpr -c -o $@ $<
