"""A page's Python session. Each line in is a block, and each line out says what went wrong."""

import doctest
import importlib
import json
import os
import site
import sys
import traceback


def run(language, text, names, flags):
    if language == "python":
        try:
            exec(compile(text, "<block>", "exec"), names)
        except Exception:
            return traceback.format_exc()
        return ""
    test = doctest.DocTestParser().get_doctest(text, {}, "block", None, 0)
    test.globs = names
    report = []
    doctest.DocTestRunner(optionflags=flags).run(test, out=report.append, clear_globs=False)
    return "".join(report) if test.examples else "a pycon block needs a line that starts with >>>"


def main():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.insert(0, "")
    names = {"__name__": "__main__"}
    for line in sys.stdin:
        language, text, cwd, flags = json.loads(line)
        os.chdir(cwd)
        # The page may have written or installed a module since the last block.
        site.addsitedir(site.getsitepackages()[0])
        importlib.invalidate_caches()
        print(json.dumps(run(language, text, names, flags)), file=replies, flush=True)


if __name__ == "__main__":
    main()
