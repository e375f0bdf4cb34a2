#!/usr/bin/env bash
# Writes 3a8992f.tar.gz here. Run it with the programs of commit 3a8992f first on PATH.
# The ratings are made up, and the keys sign nothing else. Beside what was stored, the archive has
# what that commit answered.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)/3a8992f.tar.gz
cd "$(mktemp -d)"
export QUIETPICK_HOME=home QUIETPICK_KEYS=keys

python - <<'END'
import random
random.seed(1)
titles = ["Tide", "Ember", "Harbour", "Twin", "Twin", "Salt: A Sea Story"]
titles += [f"Film {n}" for n in range(6, 30)]
with open("items.csv", "w") as file:
    print("item_id,title,year,genres,directors", file=file)
    for n, title in enumerate(titles):
        print(f"{n},{title},{1990 + n - (n == 4)},Drama,Maker {n % 7}", file=file)
with open("ratings.csv", "w") as file:
    print("user,item,rating,timestamp", file=file)
    for person in range(400):
        for item in random.sample(range(29), 12):
            stars = random.randint(1, 3) + 2 * (item % 2 == person % 2)
            print(f"{person},{item},{stars},{random.randint(10**9, 11 * 10**8)}", file=file)
END
quietpick-server build ratings.csv --items items.csv --out public.qpk --public-data --credit "Made up"
for name in older protected; do
  quietpick-server build ratings.csv --items items.csv --out $name.qpk --public-catalogue
  quietpick-server publish $name.qpk --site site --expires-days 30000
done
quietpick sync site

cat > ratings-january.csv <<END
Date,Name,Year,Letterboxd URI,Rating
2020-01-01,Tide,1990,u,4.5
2020-01-02,Ember,1992,u,2
2020-01-03,Twin,1993,u,3
2020-01-04,Not Yet Made,2026,u,5
2020-01-05,Harbor,1992,u,1
2020-01-06,Salt,1995,u,4
2020-01-07,Film 20,2010,u,4
END
sed -e '/Film 20/d' -e 's/2020-01-01,Tide,1990,u,4.5/2020-02-01,Tide,1990,u,1.5/' ratings-january.csv > ratings-february.csv
printf 'title,year,rating\nFilm 12,2002,9\nTwin,,4\n' > table.csv
quietpick import ratings-january.csv
quietpick import table.csv --scale 1-10
quietpick review 3 --id 4
quietpick review 5 --ignore
quietpick rate "Film 12" 2.25
quietpick rate "Later Still (2030)" 4 --unlisted
quietpick seen "Film 6"
quietpick watchlist "Film 7"
quietpick hide "Film 8"
quietpick import ratings-february.csv --replace
quietpick export backup.json
quietpick export backup.csv
mkdir answers
for command in ratings seen watchlist hide; do quietpick $command --json > answers/$command.json; done
quietpick review --all --json > answers/review.json
cp -r home undone
QUIETPICK_HOME=undone quietpick import --undo
QUIETPICK_HOME=undone quietpick ratings --json > answers/undone.json
tar --owner=0 --group=0 --numeric-owner -czf "$out" home site keys answers ./*.qpk backup.* table.csv
