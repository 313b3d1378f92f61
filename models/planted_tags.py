"""What the generated stream talks about: hashtags, each with the words that go with it."""

Vocabulary = dict[str, dict[str, str]]
"""The phrases of each hashtag, separated by commas, under the name of its community or event."""

COMMUNITIES: Vocabulary = {
    "programming": {
        "Python": "type hints,list comprehensions,a virtual environment,pandas",
        "Rust": "the borrow checker,lifetimes,cargo,a new crate",
        "OpenSource": "a pull request,maintainers,the licence,contributors",
        "Kafka": "consumer lag,partitions,the broker,stream processing",
        "Linux": "the kernel,a shell script,my terminal,the new distro",
        "MachineLearning": "gradient descent,training data,a neural network,overfitting",
        "Postgres": "a slow query,the index,vacuum,sql joins",
        "DevOps": "the deploy pipeline,containers,being on call,monitoring",
    },
    "cooking": {
        "Baking": "the oven,butter and flour,a lemon cake,cookies",
        "Sourdough": "my starter,the crust,a fresh loaf,bread dough",
        "Coffee": "espresso,roasted beans,the grinder,a flat white",
        "Vegan": "tofu,lentils,oat milk,a plant based dinner",
        "Ramen": "noodles,miso broth,a soft egg,chili oil",
        "StreetFood": "tacos,the night market,a food truck,skewers",
        "美食": "今晚吃火锅,好吃的饺子,家常菜,四川小吃",
        "Pizza": "mozzarella,tomato and basil,a thin base,the first slice",
    },
    "outdoors": {
        "Hiking": "the trail,the summit,muddy boots,a mountain ridge",
        "Running": "a tempo run,my pace,new shoes,ten kilometres",
        "Cycling": "my bike,a gravel ride,a flat tyre,the saddle",
        "Camping": "the tent,a campfire,my sleeping bag,the stove",
        "Climbing": "bouldering,rope and chalk,the crag,an overhang",
        "Birding": "a heron,binoculars,the migration,warblers",
        "旅行": "周末去爬山,海边的风景,坐火车出发,古镇的街道",
        "Kayaking": "the paddle,river rapids,calm water,the lake",
    },
    "science": {
        "Astronomy": "my telescope,a distant galaxy,the nebula,the night sky",
        "Physics": "quantum fields,particles,relativity,entropy",
        "Climate": "carbon emissions,global warming,sea ice,renewables",
        "Biology": "cells,the genome,evolution,proteins",
        "Maths": "a neat proof,prime numbers,topology,the theorem",
        "PhDLife": "my thesis,peer review,the lab,a grant deadline",
        "علوم": "تجربة جديدة,بحث علمي,اكتشاف مهم,في المختبر",
        "Geology": "fossils,a volcano,granite,rock layers",
    },
    "music": {
        "NowPlaying": "this song,my playlist,the chorus,a track on repeat",
        "Jazz": "the saxophone,a quartet,improvisation,swing",
        "Vinyl": "the turntable,a record shop,a first pressing,the sleeve",
        "Guitar": "chords,new strings,a riff,my amp",
        "Synths": "oscillators,a modular patch,the filter sweep,a drum machine",
        "LiveMusic": "the gig,an encore,the front row,concert tickets",
        "موسيقى": "أغنية جميلة,عزف العود,حفلة الليلة,لحن قديم",
        "Piano": "scales,a sonata,the left hand,sheet music",
    },
    "art": {
        "Photography": "my camera,a prime lens,golden hour,long exposure",
        "Illustration": "my sketchbook,ink lines,a character study,drawing",
        "Watercolour": "wet paper,pigments,a soft brush,painting",
        "Typography": "kerning,a serif font,lettering,the typeface",
        "Architecture": "the facade,concrete,an old building,floor plans",
        "Ceramics": "clay,the kiln,a blue glaze,pottery",
        "摄影": "新的镜头,拍日落,胶片相机,街头光影",
        "Books": "a novel,the last chapter,the library,my reading list",
    },
}

BURSTS: Vocabulary = {
    "eclipse": {"Eclipse": "the moon's shadow,the sun going dark", "Totality": "the corona,darkness at noon"},
    "final": {"CupFinal": "the winning goal,extra time", "كأس_العالم": "هدف رائع,المباراة النهائية"},
    "launch": {"MoonLaunch": "the rocket,the countdown", "Liftoff": "the booster,reaching orbit"},
    "storm": {"Snowstorm": "the blizzard,closed roads", "SnowDay": "sledging,a snowman"},
    "new year": {"春节": "新年快乐,回家过年", "LunarNewYear": "red lanterns,the dragon dance"},
    "election": {"ElectionNight": "exit polls,the count", "Vote": "my ballot,the polling station"},
    "outage": {"Outage": "servers down,the status page", "HugOps": "the incident,a long rollback"},
    "awards": {"FilmAwards": "best picture,the acceptance speech", "RedCarpet": "the gowns,the nominees"},
    "aurora": {"Aurora": "green curtains,a solar storm", "NorthernLights": "the glowing horizon,polar skies"},
    "marathon": {"CityMarathon": "the finish line,a course record", "RaceDay": "the medal,cheering crowds"},
    "heat": {"Heatwave": "forty degrees,a record summer", "StayCool": "the shade,cold water"},
    "meteors": {"MeteorShower": "shooting stars,a fireball", "LookUp": "a clear horizon,staying up late"},
    "holiday": {"عيد_سعيد": "كل عام وأنتم بخير,زيارة العائلة", "Eid": "the feast,sweets for everyone"},
    "song contest": {
        "SongContest": "the jury,the running order",
        "TwelvePoints": "the scoreboard,a key change",
    },
    "strike": {
        "RailStrike": "cancelled trains,the picket line",
        "Commute": "the traffic,a long walk to work",
    },
    "blossom": {"CherryBlossom": "pink petals,a picnic", "樱花": "春天来了,公园赏花"},
    "chess": {"ChessFinal": "the endgame,a queen sacrifice", "Checkmate": "the tiebreak,time trouble"},
    "landing": {"MarsLanding": "the rover,the parachute", "Touchdown": "mission control,the first pictures"},
    "game jam": {"GameJam": "two days of coding,the theme", "IndieDev": "pixel art,a playable build"},
    "full moon": {"中秋节": "吃月饼,一起赏月", "HarvestMoon": "mooncakes,the full moon"},
}

SENTENCES = (
    "Thinking about {} and {}",
    "Today was all {} and {}",
    "Can't get over {}, or {}",
    "First {}, then {}",
    "A few notes on {} and {}",
    "So much to say about {} and {}",
)

VARIATIONS = {
    "LATIN": ("Tips", "Daily", "News", "Club", "Life", "Notes", "Weekly", "Talk"),
    "CJK": ("日记", "分享", "推荐", "笔记", "生活", "故事"),
    "ARABIC": ("_اليوم", "_للجميع", "_عربية", "_جديدة"),
}
"""Endings that turn a hashtag into rarer ones, by the first word of its script's Unicode names."""
