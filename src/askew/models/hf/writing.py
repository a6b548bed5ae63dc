"""Writing many answers on one tree, each by its likeliest next token."""

from askew.models.hf.network import Network, Tokens, Written, log_probabilities
from askew.models.hf.tree import Tree


def grow(network: Network, tree: Tree, answers: dict[Tokens, Written], most: int, room: int) -> None:
    """Add a token to each prompt's answer with every pass, until all have ended or the tree has `room` nodes."""
    while going := {prompt: answer for prompt, answer in answers.items() if network.goes_on(answer, most)}:
        if tree.size >= room and len(going) > 1:
            return
        # Two may stand at one node, where a round's answer leads into a later round's history.
        reached = [(prompt + tuple(answer.tokens), answer) for prompt, answer in going.items()]
        likeliest: dict[Tokens, tuple[int, float]] = {}
        for nodes, logits in tree.read(node for node, _ in reached):
            tokens = logits.argmax(-1).tolist()
            likeliest |= zip(nodes, zip(tokens, log_probabilities(logits, tokens), strict=True), strict=True)
        for node, answer in reached:
            token, log_probability = likeliest[node]
            answer.tokens.append(token)
            answer.log_probabilities.append(log_probability)
