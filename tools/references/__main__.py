"""Write the generated pages into docs/reference."""

import sys

from tools.references import FOLDER, PAGES
from tools.references.markdown import UndocumentedError

try:
    for name, page in PAGES.items():
        (FOLDER / name).write_text(page(), encoding="utf-8")
except UndocumentedError as error:
    sys.exit(str(error))
