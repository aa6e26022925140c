# `make` builds ./bot. It needs only rustc.
bot: $(wildcard *.rs)
	rustc --edition 2021 -C opt-level=3 -o $@ main.rs

clean:
	rm -f bot

.PHONY: clean
