"""Every selector that depends on Streamlit's private DOM, which can change in any minor release.

Styles and scripts use a container's `st-key-` class where they can. Otherwise they write a name from this table, as in
`.st-key-files :--caption`, and it is replaced when the file is read. A browser test checks that each still matches.
"""

import re

SELECTORS = {
    "alert": "[data-testid=stAlertContainer]",
    "button": ".stButton",
    "caption": "[data-testid=stCaptionContainer]",
    "code": "[data-testid=stCode]",
    "column": "[data-testid=stColumn]",
    "download-button": ".stDownloadButton",
    "drop-zone": "[data-testid=stFileUploaderDropzone]",
    "drop-zone-instructions": "[data-testid=stFileUploaderDropzoneInstructions]",
    "element": "[data-testid=stElementContainer]",
    "header": "[data-testid=stHeader]",
    "heading": "[data-testid=stHeading]",
    "help-icon": "[data-testid=stTooltipIcon]",
    "icon": "span:has(> [data-testid=stIconMaterial])",
    "label": "[data-testid=stWidgetLabel]",
    "main-menu": "[data-testid=stMainMenu]",
    "markdown": "[data-testid=stMarkdownContainer]",
    "menu-button": ".stMenuButton",
    "multiselect-tag": "[data-tag]",
    "page": "[data-testid=stMainBlockContainer]",
    "page-link": ".stPageLink",
    "popover": ".stPopover",
    "popover-body": "[data-testid=stPopoverBody]",
    "popover-button": "[data-testid=stPopoverButton]",
    "primary-button": "[data-testid^=stBaseButton-primary]",
    "row": "[data-testid=stHorizontalBlock]",
    "running-status": "[data-testid=stStatusWidget]",
    "stack": "[data-testid=stVerticalBlock]",
    "submit-button": ".stFormSubmitButton",
    "text": "[data-testid=stText]",
    "text-input": "[data-testid=stTextInputRootElement]",
    "text-input-icon": "[data-testid=stTextInputIcon]",
    "toasts": "[data-testid=stToastContainer]",
}
"""None has quotes, so that each can stand inside a script's string."""


def with_selectors(source: str) -> str:
    return re.sub(r":--([a-z-]+)", lambda name: SELECTORS[name[1]], source)
