"""The shipped rulesets: ruleset files, and Python for what no file can say."""
