# `make` builds ./bot, a script that starts Node.js on the bot.js beside it.
bot: bot.js
	node --check bot.js
	echo '#!/bin/sh' > $@
	echo 'exec node "$$(dirname "$$0")/bot.js"' >> $@
	chmod +x $@

clean:
	rm -f bot

.PHONY: clean
