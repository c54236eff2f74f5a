# SPDX-License-Identifier: MIT
"""Seed lists as people have them, in key and shard. In the keys, - is a line that has none."""

import json

import pytest
from driver import assert_is_text, read_line

GOVERNMENT = (
    "Domain name,Agency,City,Security contact email\n"
    'a.gov,"Parks, Rivers and Lakes",St. Paul,security@contractor.example\n'
    "b.gov,Suite #4 Office,,(blank)\n")
MAJESTIC = (
    "GlobalRank,Domain,TLD,RefIPs,IDN_Domain\n"
    "1,www.example.co.uk,uk,900,www.example.co.uk\n"
    "2,shop.example.org,org,800,shop.example.org\n")

LISTS = {
    "ranks": ("1,example.com\n2,www.example.com\n3,example.org",
              "example.com example.com example.org"),
    "header": ("Rank,Domain,TLD\n1,docs.example.com,com", "- example.com"),
    "contacts": (GOVERNMENT, "- a.gov b.gov"),
    "contact after a URL": ("https://a.gov,bob@b.org\nb.gov,bob@a.org", "a.gov b.gov"),
    "quoted": ('"https://a.org/x"\n"b.com"\n"192.0.2.7"', "a.org b.com 192.0.2.7"),
    "other quotes": ("“a.org”\n'b.com',\n«c.net»", "a.org b.com c.net"),
    "semicolons": ('sep=;\nRang;Preis;Website\n1;3,50;a.de\n"2";"1,5";"b.de"', "- - a.de b.de"),
    "tabs": ("# seeds\nhttp://www.a.org\tscore=2\n\tSmith, J\tb.org\t", "- a.org b.org"),
    "hosts file": ("0.0.0.0\ta.net\n127.0.0.1  b.net # ads, mostly\n::1 localhost",
                   "a.net b.net localhost"),
    "addresses beside names": ("a.com,192.0.2.7\n192.0.2.8\tb.com", "a.com b.com"),
    "numbers and initials": ("1.5M,U.S.,Acme Inc.,v1.2,a.com", "a.com"),
    "titles": ("Top sites of 2026\nExported,,\n\nName,URL\nShop,a.com", "- - - - a.com"),
    "title with a comma": ("Top sites, June\nRank;Name;Site\n1;A;a.com", "- - a.com"),
    "one column": ("Website\na.com\nhttp://b.com/x,c.org", "- a.com b.com"),
    "one quoted column": ('"site_url"\n"a.com"', "- a.com"),
    "joined exports": ("n,site\n1,a.com\n\ufeffn,site\n,\n2,b.com", "- a.com - - b.com"),
    "line breaks in a field": ('1,"first\nsecond.org\n",a.com\n2,"",b.com', "a.com - - b.com"),
    "stray quote": ('5" disks,a.com\n3" disks,b.com', "a.com b.com"),
    "error values": ("#N/A,a.com\n#REF!,b.com\n#3,c.com", "a.com b.com -"),
    "number sign": ("Shop # 1,a.com\n2,b.com # not c.org", "a.com b.com"),
    "slashes before the target": ("N/A,a.com\n2026/01/05,b.com", "a.com b.com"),
    "international": ("1,Café,www.bücher.de\n2,x,пример.рф",
                      "xn--bcher-kva.de xn--e1afmkfd.xn--p1ai"),
    "commas in URLs": ("https://a.com/x,b.org\nb.com/@1.5,2.5;c\nhttp://c.com?q=1,2\n"
                       "http://user:p,w@d.com/", "a.com b.com c.com d.com"),
    "odd URLs": ("http://joe:2024,x@a.com/\nftp://joe;auth=x@b.com/\ngit+ssh://c.com/x,y.org\n"
                 "u:p@d.com/x,y.org\nintranet/go?to=a,y.org", "a.com b.com c.com d.com intranet"),
    "lines in a field after a URL": ('https://a.com/x,"See\n1,b.org\n",1', "a.com - -"),
    "comment after quotes": ('"https://a.com/"  # main\nb.com', "a.com b.com"),
    "dotted heading": ("page.name,page.url\n1,https://a.com/", "- a.com"),
    "counts of domains": ("Target,Referring domains\na.com,7", "- a.com"),
    "title like the header": ("Sites, by rank\nRank,Domain\n1,a.com", "- - a.com"),
    "not rows": ("intranet # a, b\nlocalhost:80/a,b\nraw:a,b.com\n[::1]/a,b",
                 "intranet localhost raw:a,b.com [::1]"),
}


@pytest.mark.parametrize("ending, start", [("\n", ""), ("\r\n", "\ufeff")], ids=["LF", "Windows"])
@pytest.mark.parametrize("name", LISTS)
def test_list_gives_its_keys_and_no_complaint(bare, name, ending, start):
    text, keys = LISTS[name]
    result = bare.run("key", input=(start + text.replace("\n", ending)).encode())
    assert result.stdout.decode().split() == keys.split()
    assert (result.stderr, result.returncode) == (b"", 0)


@pytest.mark.parametrize("text, keys, cause", [
    (MAJESTIC, "- - -", "line 2: columns 2 and 5 both have a URL or a dotted name; say which"),
    ("1,intranet\n2,192.0.2.7", "- -", "line 1: no column has a URL or a dotted name; say which"),
    ("name,site\nParks,\nRoads,b.gov", "- - b.gov", 'line 2: "Parks", in column 1, is not a URL'),
    ("name,site,city\nParks,,Oslo", "- -", "line 2: no column has"),
    ("site,city\na.gov,Oslo\n,St.Louis", "- a.gov -", "line 3: column 2 has a dotted"),
    ("Name,Website\nJohn.Smith,n/a\nAcme,a.com", "- - a.com", "the targets are in column 2"),
    ('n,url\n1,"https://a.com, bob@b.org"', "- -", "several fields"),
    ("a.com|bob@b.org\na.com: bob@b.org\nhttps://a.com bob@b.org", "- - -", "several fields"),
    ("https://https://a.com/\nhttp://https//a.com", "- -", "bad scheme"),
    ("•a.com\na–b.com\na.com、b.com", "- - -", 'it contains "–"'),
    ("rank,domain\n#1,a.com\n# 2,b.com\n3,c.com", "- - - c.com", "line 2: it may be a row or a"),
    ('"Best" shop\ta.com\nB\tb.com\n5"\tc.com', "- b.com c.com", "line 1: its quotation marks"),
    ("Exported from a.com\nurl,n\nb.com,1", "- - b.com", 'line 1: bad host "Exported from'),
    ("Acme,,12\nBeta,N/A,5,x\nD,d.com", "- - d.com", "'Acme,,12' has no target, and was taken"),
    ("bob@a.org,eve@b.org", "-", "--column"),
    ("1,a.com\nTotal", "a.com -", 'line 2: "Total" is not a URL'),
    ("url\na.com\nN/A", "- a.com -", 'line 3: "N/A" is not a URL'),
    ("http://bad host,a.com", "-", "columns 1 and 2"),
    ("+http://(org,example,\n-http://(com,example,", "- -", 'line 2: bad scheme "-http://"'),
    ("https//a.org/\nb.org", "- b.org", 'line 1: bad scheme "https//"'),
    ("a.com b.com\nc.com", "- c.com", "line 1: bad host"),
    ('1,"Open,a.com\n2,"Shut",b.com\n3,c.com', "- - c.com", "lines 1 to 2: its quotation marks"),
    ('1,"Open,a.com\n2,b.com', "- -", "lines 1 to 2: its quotation mark is never closed"),
    ('1,"Open\n' + "x" * 40000 + "\n" + "y" * 40000 + "\n2,b.com", "- - - b.com", "within 64 KiB"),
    ("Rank,Domain", "-", "the list has no target; line 1 was taken for a title or a header"),
    ("a.com\n1,\x1b[2J,\n\x1b[2J,", "a.com - -", "\\x1b[2J"),
], ids=lambda value: value[:24])
def test_doubtful_row_is_refused_with_its_cause(bare, text, keys, cause):
    result = bare.run("key", input=text.encode())
    assert (result.stdout.decode().split(), result.returncode) == (keys.split(), 1)
    assert cause in result.stderr.decode()
    assert_is_text(result.stderr)


def test_unknown_word_above_urls_is_a_key_with_a_warning(bare):
    result = bare.run("key", input=b"Adresse\nhttps://a.com/\nb.com")
    assert (result.stdout, result.returncode) == (b"adresse\na.com\nb.com\n", 0)
    assert result.stderr.count(b"\n") == 1 and b"line 1 was taken for a host" in result.stderr


@pytest.mark.parametrize("column", ["Domain", "domain", "2", "IDN_Domain"])
@pytest.mark.parametrize("title", ["", "Top sites, from https://list.example/\n"])
def test_column_is_chosen_by_name_or_number(bare, column, title):
    result = bare.run("key", "--column", column, input=(title + MAJESTIC).encode())
    assert result.stdout.split()[-3:] == [b"-", b"example.co.uk", b"example.org"]
    assert result.returncode == (title != "" and column == "2")


def test_column_takes_addresses_raw_keys_and_a_header_in_a_comment(bare):
    assert bare("key", "--column=2", input=b"a.com,192.0.2.7\nb.com,::1") == "192.0.2.7\n[::1]\n"
    assert bare("key", "--raw", "--column=job", input=b'n,job\n1,"a, #b"') == "-\na, #b\n"
    assert bare("key", "--column=site", input=b"# site\tn\na.com\t1") == "-\na.com\n"


@pytest.mark.parametrize("column, text, cause", [
    ("1", "1,a.com", '"1", in column 1, is not a URL'),
    ("4", GOVERNMENT, '"security@contractor.example", in column 4, is not a URL'),
    ("3", "1,a.com", "nothing in column 3"),
    ("Website", MAJESTIC, "no header names a column 'Website'"),
    ("Website", "1,a.com\n" * 1000, "no header names a column 'Website'"),
    ("url", "A,a.com\nC,url", "line 2: this is the header, so line 1 above it was left out"),
    ("url", "url,URL\na.com,b.com", "columns 1 and 2 are both 'url'"),
], ids=lambda value: value[:16])
def test_wrong_column_gives_no_key(bare, column, text, cause):
    result = bare.run("key", "--column", column, input=text.encode())
    assert result.returncode == 1 and cause in result.stderr.decode()
    assert set(result.stdout.split()) <= {b"-"}


@pytest.mark.parametrize("options", [["--column=0"], ["--column="], ["--column=2", "a.com"]])
def test_bad_column_is_a_usage_error(bare, options):
    bare.fails(64, "key", *options)


def test_shares_have_whole_rows_and_keep_a_site_together(bare):
    rows = [f'{n},"Shop, #{n}\nsecond line", {host}.site{n // 2}.example ,bob@mail.example\n'
            for n, host in enumerate(["www", "docs"] * 20)]
    text = ("n,name,site,contact\n" + "".join(rows)).encode()
    owners = bare("shard", "--nodes=a,b,c", *(f"site{n // 2}.example" for n in range(40))).split()
    assert set(owners) == set("abc")
    for node in "abc":
        assert bare("shard", "--nodes=a,b,c", "--only", node, input=text) == "".join(
            row for row, owner in zip(rows, owners) if owner == node)


@pytest.mark.parametrize("row", [
    "https://a.com/,Suite # 4,x", "0.0.0.0 a.com", "a.com\t1", "https://b.com/\t#1\t9"])
def test_row_with_no_header_is_passed_on_whole(bare, row):
    assert bare("shard", "--nodes=a", "--only=a", input=row.encode()) == f"{row}\n"


def test_json_has_the_field_as_its_target(bare):
    printed = bare("key", "--json", input=b'n,site\n1,"www.a.com"')
    header, row = map(json.loads, printed.splitlines())
    assert (header, row["target"], row["key"]) == (None, "www.a.com", "a.com")


def test_each_row_is_answered_before_the_next_is_read(bare):
    process = bare.start("key")
    for row, key in ("n,site", "-"), ('1,"a.com"', "a.com"), ("2,b.com", "b.com"):
        process.stdin.write(f"{row}\r\n".encode())
        assert read_line(process) == key
