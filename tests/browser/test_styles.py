"""Other modules build Tailwind with the prefix `tw-`, which our classes have too."""

import re

from tests.standin.server import DEFAULT_MODULE

TAILWIND_WORDS = """absolute antialiased block blur border capitalize collapse container contents
    filter fixed flex grayscale grid grow hidden inline invert invisible isolate italic lowercase
    ordinal outline overline relative resize ring rounded sepia shadow shrink static sticky table
    transform transition truncate underline uppercase visible"""
"""The utilities of Tailwind 3 that are one word. Its version 4 writes `tw:` instead."""
TAILWIND_FAMILIES = """accent align animate appearance aspect auto backdrop basis bg blur border
    bottom box break brightness caption caret clear col columns contain content contrast cursor
    decoration delay diagonal divide drop duration ease end fill filter flex float flow font forced
    from gap grayscale grid grow h hue hyphens indent inline inset invert isolation items justify
    leading left line lining list m max mb me min mix ml mr ms mt mx my no normal not object
    oldstyle opacity order origin outline overflow overscroll p pb pe pl place placeholder pointer
    pr proportional ps pt px py resize right ring rotate rounded row saturate scale scroll select
    self sepia shadow shrink size skew slashed snap space sr stacked start stroke subpixel table
    tabular text to top touch tracking transform transition translate underline via whitespace will
    w z"""
"""The first words of its other utilities, such as `text` of `tw-text-sm`."""

STYLES_OF_A_STRANGER = """(classes) => {
  const stranger = document.body.appendChild(document.createElement("div"));
  let parent = stranger;
  for (const tag of ["div", "div", "section", "div"]) {
    parent = parent.appendChild(document.createElement(tag));
    parent.innerHTML = "<h2>a</h2><p>b</p><b>c</b><small>d</small><label><select></select></label>";
  }
  const elements = [stranger, ...stranger.querySelectorAll("*")];
  for (const element of elements) element.className = classes.join(" ");
  const styles = elements.flatMap((element) =>
    [null, "::before", "::after"].map((part) => getComputedStyle(element, part)),
  ).map((style) => [...style].map((name) => `${name}: ${style.getPropertyValue(name)}`));
  stranger.remove();
  return styles.flat();
}"""


def our_classes():
    sources = (path for path in DEFAULT_MODULE.rglob("*") if path.suffix in (".js", ".css"))
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    return set(re.findall(r"(?<!-)\btw-[a-z]+(?:-[a-z]+)*", text))


def test_none_of_our_classes_is_a_tailwind_utility():
    words, families = TAILWIND_WORDS.split(), TAILWIND_FAMILIES.split()
    utility = re.compile(rf"tw-({'|'.join(words)}|({'|'.join(families)})-.+)")
    assert "tw-button" in our_classes()
    assert [name for name in our_classes() if utility.fullmatch(name)] == []


def test_our_rules_leave_another_modules_elements_alone(foundry):
    page = foundry().join("Alice")

    def styles(*classes):
        return page.evaluate(STYLES_OF_A_STRANGER, classes)

    plain, shared = styles(), ["tw", "tw-grid", *our_classes()]
    assert set(styles(*shared)) - set(plain) == set()
    assert set(styles("tablewarden-ui", *shared)) - set(plain)
