# `make` builds ./bot, a script that starts Java on the classes beside it. It needs only a JDK.
# By default, Java sets up each + of strings when it is first used, which can cost a move its time.
bot: $(wildcard *.java)
	javac -encoding UTF-8 -XDstringConcat=inline -d classes $^
	echo '#!/bin/sh' > $@
	echo 'exec java -XX:+UseSerialGC -XX:-UsePerfData -cp "$$(dirname "$$0")/classes" Bot' >> $@
	chmod +x $@

clean:
	rm -rf bot classes

.PHONY: clean
