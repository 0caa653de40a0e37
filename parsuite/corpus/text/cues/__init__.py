"""The cues to the ends of tokens and sentences that hold in any language."""
