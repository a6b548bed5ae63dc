"""Words that an attack leaves alone: changing one changes the question or breaks it."""

_GROUPS = (
    "what which who whom whose when where why how whatever whether whats",
    "i me my mine myself you your yours yourself he him his himself she her hers herself it its itself",
    "we us our ours ourselves they them their theirs themselves this that these those there here theres",
    "anybody anyone anything anywhere somebody someone something somewhere",
    "everybody everyone everything everywhere nobody nothing nowhere none",
    "a an the any some all both each either neither every another other others else such same own",
    "many much more most few fewer less least several enough",
    "about above across after against along among around as at before behind below beneath beside besides",
    "between beyond by down during for from in into like near next of off on onto out over past per",
    "through to toward towards under underneath up upon with within without",
    "am is are was were be been being do does did doing done have has had having",
    "can cannot could may might must shall should will would",
    "ca wo sha ai cant dont doesnt didnt isnt arent wasnt wont im",  # what is left of can't, and careless typing
    "and but or nor so if then than because though although while until also too very just only even yet still",
    "yes no not never",
)
STOP_WORDS = frozenset(" ".join(_GROUPS).split())
