#!/usr/bin/env bash
# Writes 41c3bf3.tar.gz here. Run it with the programs of commit 41c3bf3 first on PATH.
# The ratings are made up. Beside what was stored, the archive has what that commit answered.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)/41c3bf3.tar.gz
cd "$(mktemp -d)"
export QUIETPICK_HOME=home QUIETPICK_KEYS=keys no_proxy=127.0.0.1

python - <<'END'
import random
random.seed(0)
titles = ["Tide", "Ember", "Harbour", "Twin", "Twin", "Léon (a.k.a. The Cleaner)"]
titles += [f"Film {n}" for n in range(6, 30)]
with open("items.csv", "w") as file:
    print("item_id,title,year,genres,imdb_id", file=file)
    for n, title in enumerate(titles):
        print(f"{n},{title},{1990 + n - (n == 4)},Drama,{n + 100 if n % 2 else ''}", file=file)
with open("ratings.csv", "w") as file:
    print("user,item,rating,timestamp", file=file)
    for person in range(400):
        for item in random.sample(range(29), 12):
            stars = random.randint(1, 3) + 2 * (item % 2 == person % 2)
            print(f"{person},{item},{stars},{random.randint(10**9, 11 * 10**8)}", file=file)
END
quietpick-server build ratings.csv --items items.csv --out public.qpk --public-data --credit "Made up"
quietpick-server build ratings.csv --items items.csv --out protected.qpk
quietpick-server publish protected.qpk --site site --expires-days 30000
cp -r site older-site
quietpick-server publish public.qpk --site site --expires-days 30000
quietpick-server rotate-keys --site site --expires-days 30000
quietpick-server serve site --port 18765 &
trap 'kill $!' EXIT
sleep 5
quietpick sync http://127.0.0.1:18765

cat > letterboxd.csv <<END
Date,Name,Year,Letterboxd URI,Rating
2020-01-01,Tide,1990,u,4.5
2020-01-02,Ember,1992,u,2
2020-01-03,Twin,1993,u,3
2020-01-04,Not Yet Made,2026,u,5
2020-01-05,=Odd,2020,u,1
END
printf 'title,rating\nThe Cleaner,9\nTwin,4\n' > table.csv
quietpick import letterboxd.csv
quietpick import table.csv --scale 1-10
quietpick review 3 --id 4
quietpick review 5 --ignore
quietpick rate Harbour 2.25
quietpick seen "Film 6"
quietpick watchlist "Film 7"
quietpick hide "Film 8"
quietpick export backup.json
quietpick export backup.csv
mkdir answers
for command in ratings seen watchlist hide; do quietpick $command --json > answers/$command.json; done
quietpick review --all --json > answers/review.json
quietpick predict "Film 10" "Film 11" "Film 29" --json > answers/predict.json
tar --owner=0 --group=0 --numeric-owner -czf "$out" home site older-site answers ./*.qpk backup.*
