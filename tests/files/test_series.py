import io

import numpy as np
import pandas as pd
import pytest

from rnnproofs import InputError
from rnnproofs.files.series import read_series, sources

NAN = float("nan")
CLEAN = [1.5, 7.25, 3.0, 4.5]


def read(text, columns=None, **options):
    return read_series(io.BytesIO(text.encode()), columns, **options)


def table(times, header="when,x", values=CLEAN):
    return "\n".join([header, *(f"{time},{value}" for time, value in zip(times, values))])


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n7.25\n3\n4.5",
        "x\r1.5\r7.25\r3\r4.5\r",
        "\ufeffx\r\n1.5\r\n\r\n7.25\n  \n3\r4.5",
        "1.5, 7.25, 3, 4.5",
        "[1.5 7.25 3 4.5]",
        "Sales in 2020\n\nNet sales\n1,5\n7,25\n3\n4,5\nSource: office 7",
        "1,5\n7,25\n3\n4,5",
        '"1,5"\n"7,25"\n"3,0"\n"4,5"',
        "t;x\n0,1;1,5\n0,2;7,25\n0,3;3\n0,4;4,5",
        "sep=;\nJahr;x\n2001;1,5\n2002;7,25\n2003;3\n2004;4,5\nSumme;16,25",
        "2001  1.5\n2002  7.25\n2003  3\n2004  4.5",
        "2001-01-01 1,5\n2001-01-02 7,25\n2001-01-03 3,0\n2001-01-04 4,5",
        "# t x\n0.0e0 1.5e0\n5.0e-1 7.25e0 # odd\n1.0e0 3.0e0\n1.5e0 4.5e0",
        "Year\tNet sales, all\n1\t1.5\n2\t7.25\n3\t3\n4\t4.5",
        "| t | x |\n|---|---|\n| 1 | 1.5 |\n| 2 | 7.25 |\n| 3 | 3 |\n| 4 | 4.5 |",
        "```csv\nx\n1.5\n7.25\n3\n4.5\n```",
        ",0\n0,1.5\n1,7.25\n2,3.0\n3,4.5",
        "Unnamed: 0,date,x\n0,2020-04,4.5\n1,2020-03,3\n2,2020-02,7.25\n3,2020-01,1.5",
        '"x"\n"1" 1.5\n"2" 7.25\n"3" 3\n"4" 4.5',
        "Station,1234\nExported,2021-05-05\n\nt,x\n1,1.5\n2,7.25\n3,3\n4,4.5\nTotal,16.25",
        "Date,2019\n2020-01,1.5\n2020-02,7.25\n2020-03,3\n2020-04,4.5\n,16.25",
        "t,x\n,kg\n1,1.5\n2,7.25\nt,x\n3,3\n,\n4,4.5\n,\n,",
        't,x,,\n1,1.5,,N.B.\n2,7.25,,"two\nlines"\n3,3,,\n4,4.5,,\n,,,more',
        "t,x\n1,1.5,looks low\n2,7.25\n3,3\n4,4.5",
        "name,x\na,1.5\nb,7.25\nc,3\nd,4.5\nTotal,16.25",
        "Week,x\nWeek 1,1.5\nWeek 2,7.25\nWeek 3,3\nWeek 4,4.5",
        "x\n$1.50\n$7.25\n$3.00\n$4.50",
        "x\n1.5 %\n7.25 %\n３ %\n+4.5 %",
        "year,month,x\n2021,2,4.5\n2021,1,3\n2020,12,7.25\n2020,11,1.5",
        "Year,Month,x\n2020,Nov,1.5\n,Dec,7.25\n2021,Jan,3\n,Feb,4.5",
        "Date,Time,x\n2/1/20,01:00,4.5\n2/1/20,00:00,3\n1/1/20,23:00,7.25\n1/1/20,22:00,1.5",
        "x,Year\n3,2003\n1.5,2001\n4.5,2004\n7.25,2002",
        "t,x\n3,3\n1,1.5\n4,4.5\n2,7.25",
        "hour,x\n22,1.5\n23,7.25\n0,3\n1,4.5\n(4 rows)",
        "Month,x\nFeb,4.5\nJan,3\nDec,7.25\nNov,1.5",
        "1999 11 1.5\n1999 12 7.25\n2000 01 3\n2000 02 4.5",
        "1900,1.5\n1901,7.25\n1905,3.0\n1920,4.5",
        "Report\n2024-05-05\ndate,x\n2020-01,1.5\n2020-02,7.25\n2020-03,3\n2020-04,4.5",
        "season,x\n2001/02,4.5\n2000/01,3\n1999/00,7.25\n1998/99,1.5",
        "T\n1.5\n7.25\n3\n4.5",
        "Month,2020\nJan,1.5\nFeb,7.25\nMar,3\nApr,4.5",
        ",2020\nJan,1.5\nFeb,7.25\nMar,3\nApr,4.5",
        "Sales\n(000)\n1.5\n7.25\n3\n4.5",
        "Year,Sales\n,$000\n2001,1.5\n2002,7.25\n2003,3\n2004,4.5",
        "Year,Week,x\n2020,52,1.5\n2021,53,7.25\n2021,1,3\n2021,2,4.5",
        "Year,Month,x\n2020,Nov,1.5\n2020,Dec,7.25\n2020,Jan,3\n2020,Feb,4.5",
        "Week,x\nWeek 4,4.5\nWeek 3,3\nWeek 2,7.25\nWeek 1,1.5",
        "Year,x\nFY2013,4.5\nFY2012,3\nFY2011,7.25\nFY2010,1.5",
    ],
)
def test_spellings_of_one_series(text):
    assert read(text).values.tolist() == [[value] for value in CLEAN]


@pytest.mark.parametrize(
    "times",
    [
        ["1999-11", "1999-12", "2000-01", "2000-02"],
        ["30/12/99", "31/12/99", "01/01/00", "02/01/00"],
        ["11/1/2019", "12/1/2019", "1/1/2020", "2/1/2020"],
        ["01.11.2019", "01.12.2019", "01.01.2020", "01.02.2020"],
        ["Nov-68", "Dec-68", "Jan-69", "Feb-69"],
        ["30 Dec 2019", "31 Dec 2019", "1 Jan 2020", "2 Jan 2020"],
        ['"December 30, 2019"', '"December 31, 2019"', '"January 1, 2020"', '"January 2, 2020"'],
        ["Dez 2019", "Jan 2020", "Feb 2020", "März 2020"],
        [f"2020/01/0{day} 09:00:00 EST" for day in range(1, 5)],
        ["1999Q3", "1999Q4", "2000Q1", "2000Q2"],
        ["Q3 1999", "Q4 1999", "Q1 2000", "Q2 2000"],
        ["3Q99", "4Q99", "1Q00", "2Q00"],
        ["H1 2010", "H2 2010", "H1 2011", "H2 2011"],
        ["11/19", "12/19", "01/20", "02/20"],
        ["12/30", "12/31", "01/01", "01/02"],
        ["30-Dec", "31-Dec", "1-Jan", "2-Jan"],
        ["19-Nov", "19-Dec", "20-Jan", "20-Feb"],
        ["30. 12. 2019", "31. 12. 2019", "01. 01. 2020", "02. 01. 2020"],
        ["199911", "199912", "200001", "200002"],
        ["19991230", "19991231", "20000101", "20000102"],
        ["11.1999", "12.1999", "01.2000", "02.2000"],
        ["1600000000", "1600000060", "1600000120", "1600000180"],
        ["23:00", "23:30", "00:00", "00:30"],
        ["1/2/2020 11:00 PM", "1/3/2020", "1/3/2020 1:00 AM", "1/3/2020 2:00 AM"],
        [f"2020-10-25T0{t}" for t in ("2:00+02:00", "2:30+02:00", "2:00+01:00", "2:30+01:00")],
    ],
)
def test_newest_first_is_put_in_order(times):
    assert read(table(times, "date,x")).notes == ()
    series = read(table(times[::-1], "date,x", CLEAN[::-1]))
    assert series.values[:, 0].tolist() == CLEAN
    assert series.time == ("date",)
    assert "newest" in series.notes[0] and len(series.notes) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('t,x\n1,987\n2,"1,002"\n3,"12,500"', [987, 1002, 12500]),
        ('t,x\n1,"1,234.5"\n2,"1,002"\n3,2', [1234.5, 1002, 2]),
        ("t;x\n1;1.234,5\n2;1.002\n3;2,5", [1234.5, 1002, 2.5]),
        ("t;x\n1;1,234\n2;2,002\n3;1,500", [1.234, 2.002, 1.5]),
        ("t;x\n1;1\xa0234,5\n2;1'002\n3;2,5", [1234.5, 1002, 2.5]),
        ("x\n1 234\n987\n12 000", [1234, 987, 12000]),
        ("x\n1.234\n2.002\n1.500", [1.234, 2.002, 1.5]),
        ("1 112\n2 118\n3 132", [112, 118, 132]),
        ("1,112\n2,118\n3,132", [112, 118, 132]),
        ('t,x\n1,2.145\n2,"0,047"\n3,0.25', [2.145, 0.047, 0.25]),
        ("x\n(1.5)\n\u22122\n3-\n1D2", [-1.5, -2, -3, 100]),
        ("t,x\n1,NA\n2,2\n3,\n4,null\n5,#N/A\n6,1\n7", [NAN, 2, NAN, NAN, NAN, 1, NAN]),
        ('x\n5\n""\n\n1\nNA', [5, NAN, 1, NAN]),
        ("date,x\n2020-01,10\n2020-02,20\n2020-03,30", [10, 20, 30]),
        ("date,T\n2020-01,10\n2020-02,20\n2020-03,35", [10, 20, 35]),
        ("0\n400.5\n410.0\n390.5\n402.0", [400.5, 410, 390.5, 402]),
        ("0\n0.5\n0.9\n0.1\n-0.5", [0, 0.5, 0.9, 0.1, -0.5]),
        ("1\n2\n3\n4", [1, 2, 3, 4]),
    ],
)
def test_numbers(text, expected):
    np.testing.assert_array_equal(read(text).values[:, 0], expected)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("t,x\n1,0.1\n2,?0.2\n3,0.3", ["line 3", '"?0.2"']),
        ("?0.2\n0.1\n0.4\n0.3", ["line 1", '"?0.2"']),
        ("x\n0.1\n0.4\n0.3\n?0.2", ["line 5", '"?0.2"']),
        ("x\n0.1\noops\n0.3\n0.5", ["line 3", '"oops"']),
        ("t,x\n1,0.1\n2,0.4\n3,0.3\n4,oops", ["line 5", '"oops"']),
        ("t,x\nabc,1\n2,5\n3,3\n4,2", ["line 2", '"abc"']),
        ("t,x\n1,0.1\n2,1e999\n3,0.3", ["line 3", "infinite"]),
        ("x\n1\n-inf\n3", ["line 3", "infinite"]),
        ("x\n900\n1.2k\n800", ["line 3", '"1.2k"']),
        ('t,x\n1,"1,234"\n2,"2,345"', ["line 2", "--decimal"]),
        ("t;x\n1;1.234\n2;987", ["line 2", "--decimal"]),
        ("t;x\n1;1.123 €\n2;1.183 €", ["line 2", "--decimal"]),
        ("Datum;x\n01.01.2020;1.123\n01.02.2020;1.183", ["line 2", "--decimal"]),
        ("t;x\n1;896\n2;1,056\n3;968", ["line 3", "--decimal"]),
        ("t,x,note\n1,896\n2,1,056\n3,968", ["line 3", '"1,056"']),
        ("t,x\n2019-10,1\n2019-11,3\n2019-12,2\n2019,6\n2020-01,4", ["line 5", "no time"]),
        ("12,5\n17,2\n11,9\n14,1", ['"12,5"', "--decimal"]),
        ("t,x\n1,987\n2,1,234\n3,800", ["line 3", "quotation marks"]),
        ('t,x,note\n1,1,"open\n2,2,\n3,3,', ["line 2", "quotation mark"]),
        ("t,x\n1,1,5\n2,7,2\n3,3,4", ["line 2", "quotation marks"]),
        ("t a b\n1 2 3\n2 4\n3 5 6", ["line 3", "NA"]),
        ("t,a,b\n1,5,2\n2,3,9\n3,4,1", ['2 "a"', '3 "b"', "--column"]),
        ("d,x\n2020-01-01,1\n2020-01-32,2\n2020-02-02,3\n2020-02-03,1", ["line 3", "2020-01-32"]),
        ("d,x\n01/02/2020,1\n03/01/2020,2\n02/03/2020,3\n01/01/2020,3", ["day or the month"]),
        ("t,shop,x\n1,a,5\n1,b,7\n2,a,4\n2,b,8\n3,a,1\n3,b,2", ["several series"]),
        ("year,x\n2001,5\n2002,7\n2003,1\n2001,4\n2002,8\n2003,2", ["several series"]),
        ("Year\n2001\n2002\n2003", ["no column of data", "another name"]),
        ("name,2001,2002,2003,2004\nsales,5,3,8,1", ["transpose"]),
        ("t,x\n", ["no column of numbers", '"t,x"']),
        ("# nothing\n\n", ["empty"]),
        ("PK\x03\x04...", ["workbook", "CSV"]),
    ],
)
def test_refusals_name_the_cause(text, said):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert all(part in str(refusal.value) for part in said), refusal.value


def test_decimal_option_settles_an_ambiguous_mark():
    text = 't,x\n1,"1,234"\n2,"2,345"'
    assert read(text, decimal="point").values[:, 0].tolist() == [1234, 2345]
    assert read(text, decimal="comma").values[:, 0].tolist() == [1.234, 2.345]


def test_choosing_columns():
    text = "# Downloaded 15 May, 4 PM\nYear, Lynx, Hare\n1900, 4, 30\n1901, 6, 47\n1902, 5, 20"
    series = read(text, ["HARE", 2])
    assert series.columns == ("Hare", "Lynx")
    assert series.values.tolist() == [[30, 4], [47, 6], [20, 5]]
    assert "3 rows of Hare, Lynx" in series.summary
    for column, said in [("year", "time column"), (1, "time column"), ("fox", "Lynx"), (0, "Lynx")]:
        with pytest.raises(InputError, match=said):
            read(text, column)


def test_an_empty_row_is_a_missing_step_where_no_time_says_otherwise():
    series = read("a,b\n1,8\n,\n5,2\n3,4\n,\n", ["a", "b"])
    assert series.filled.tolist() == [[1, 8], [3, 5], [5, 2], [3, 4]]
    assert "line 3" in series.notes[0]


def test_notes_report_uneven_steps_and_suspect_values():
    assert "line 4" in read(table([2001, 2002, 2005, 2006], "year,x")).notes[0]
    assert "-999" in read("1\n-999\n3").notes[0]
    assert "sum" in read("1\n5\n3\n2\n\n11").notes[0]
    assert "header" in read("0\n40\n41\n39\n42").notes[0]
    assert "footer" in read("1\n5\n3\nthe end").notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    content = table(range(4), "t,Température").replace(",", "\t").encode(encoding)
    assert read_series(io.BytesIO(content), "TEMPÉRATURE").values[:, 0].tolist() == CLEAN


def test_data_in_memory():
    exact = np.array([0.1, 1 / 3, NAN, 1.234, 1e-300])
    days = pd.date_range("2020-01-01", periods=5, tz="Europe/Paris")
    for data in [
        exact,
        exact[:, None],
        [0.1, 1 / 3, None, 1.234, 1e-300],
        np.ma.masked_invalid(exact),
        {"t": range(5), "x": exact},
        pd.Series(exact),
        pd.Series(exact, dtype="Float64"),
        pd.Series(exact, days)[::-1],
        pd.Series(exact, days - days[0])[::-1],
        pd.Series(exact, range(2001, 2006))[::-1],
        pd.Series(exact, pd.period_range("2020Q1", periods=5, freq="Q"))[::-1],
        pd.Series(
            exact, pd.MultiIndex.from_product([[2020], range(1, 6)], names=["year", "month"])
        )[::-1],
        pd.DataFrame({"when": days, "x": exact})[::-1],
    ]:
        np.testing.assert_array_equal(read_series(data).values[:, 0], exact)
    assert read_series([[1, 5], [4, 2], [3, 3]]).values.shape == (3, 2)
    for bad in [[], 3.0, None, [[1], [1, 2]], np.zeros((2, 2, 2)), [1, np.inf], [1j, 2j]]:
        with pytest.raises(InputError):
            read_series(bad)


def test_two_years_of_months_with_short_years_keep_their_order():
    months = [f"{month:02}/{year}" for year in (19, 20) for month in range(1, 13)]
    series = read(table(months, values=np.arange(24) ** 2))
    assert (series.values[:, 0].tolist(), series.notes) == ((np.arange(24) ** 2).tolist(), ())


def test_series_stacked_in_an_index_are_refused():
    index = pd.MultiIndex.from_product([["a", "b"], pd.date_range("2020", periods=3)])
    with pytest.raises(InputError, match="several series"):
        read_series(pd.Series([1.0, 5, 2, 8, 3, 4], index))


def test_a_real_file_named_example_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_series("example").rows == 240
    (tmp_path / "example").write_text("1\n5\n2\n")
    assert read_series("example").rows == 3


def test_limits_and_missing_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        read_series(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="limit of 2,000 columns"):
        read(("1," * 3000 + "\n") * 2)
    monkeypatch.setattr(sources, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read("1\n2\n" * 10)
