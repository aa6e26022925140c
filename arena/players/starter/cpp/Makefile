# `make` builds ./bot. It needs only a compiler for C++17.
CXXFLAGS = -std=c++17 -O2 -Wall -Wextra
ifeq ($(shell uname -m),x86_64)
CXXFLAGS += -mpopcnt
endif

bot: $(wildcard *.cpp *.h) rules.o
	$(CXX) $(CXXFLAGS) -o $@ $(wildcard *.cpp) rules.o

# As one unit, the rules compile sooner and run faster.
rules.o: $(wildcard rules/*)
	$(CXX) $(CXXFLAGS) -c -o $@ $(addprefix -include ,$(wildcard rules/*.cpp)) -x c++ /dev/null

clean:
	rm -f bot rules.o

.PHONY: clean
