import pytest

from engine import ScenarioError
from engine.importing.own_types import with_instance_types
from engine.machines.catalogue import catalogue
from engine.scenario.model.scenario import Scenario
from engine.shipped_data import DATA
from tests.importing.support import imported

GI = 2**30


def loaded(text):
    return with_instance_types(Scenario(), {"types.csv": text.encode()})[0]


@pytest.mark.parametrize(
    "text",
    [
        "name,cpu,memory_gib,price_per_hour\nm99.big,4,16,0.25\n",
        "\ufeffOur prices;;;\r\n\r\nInstance Type;vCPUs;Memory (GB);Price ($/h)\r\nm99.big;4;16,0;0,25\r\n;;;\r\n",
        'API Name,Name,vCPUs,Memory,On Demand\nm99.big,Big,4 vCPUs,16.0 GiB,"$0.25 hourly"\n',
        "type\tcores\tram\tcost per month\nM99.big\t4\t16384\t182.50\n",
        "InstanceType,vCPUs,MemoryGiB,Price\nm99.big,4,16,0.25\nm99.big,4,16,0.25\n",
    ],
)
def test_a_table_is_read_however_a_spreadsheet_saved_it(text):
    for scenario in (loaded(text), imported(text).scenario):
        (own,) = scenario.instance_types
        assert (own.name, own.cloud, own.price_per_hour) == ("m99.big", "aws", 0.25)
        assert own.resources == {"cpu": 4, "memory": 16 * GI}


def test_a_built_in_type_needs_only_its_price_and_keeps_its_other_facts():
    types = catalogue(loaded("name,price,spot price\np4d.24xlarge,15,9\n"))
    own = types["p4d.24xlarge"]
    assert (own.price(spot=False, discount=0.6), own.price(spot=True, discount=0.6)) == (15, 9)
    assert (own.resources["gpu"], own.max_pods, own.devices) == (8, 737, {"vpc.amazonaws.com/efa": 4})


@pytest.mark.parametrize("file", ["aws-instance-types.csv", "gcp-machine-types.csv"])
def test_of_an_edited_copy_of_a_shipped_table_only_the_edits_are_kept(file):
    header, first, *rest = (DATA / file).read_text(encoding="utf-8").splitlines()
    cells = first.split(",")
    cells[header.split(",").index("price_per_hour")] = "7"
    (own,) = loaded("\n".join([header, ",".join(cells), *rest[::7]])).instance_types
    assert (own.name, own.price_per_hour, own.labels) == (cells[0], 7, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,cpu,memory\nbig,4,16\n", "columns name and price"),
        ("name,price\nm5.larg,1\n", r"line 2.*m5\.larg.*cpu"),
        ("name,cpu,memory,price\nbig,four,16,1\n", "line 2.*cpu.*four"),
        ("name,cpu,memory,price\nbig,4,16,-1\n", "line 2.*price"),
        ("name,price,region\nm5.large,1,a\nm5.large,2,b\n", "line 3.*line 2"),
        ("name,price,cost\nm5.large,1,2\n", "price.*cost"),
        ("kind: Pod\n", "not a table"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_its_place(text, message):
    with pytest.raises(ScenarioError, match=message):
        loaded(text)


def test_a_list_of_nodes_with_prices_is_still_a_list_of_nodes():
    scenario = imported("name,count,cpu,price\nbig,3,4,1\n").scenario
    assert (scenario.instance_types, scenario.pools[0].initial) == ((), 3)
