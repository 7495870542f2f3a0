from playwright.sync_api import expect

from tests.browser.support import enter, open_tab, payloads, settle


def test_a_table_of_prices_is_loaded_and_found_among_the_whole_catalogue(page, app_url):
    page.goto(f"{app_url}/cluster")
    open_tab(page, "Instance types")
    expect(page.get_by_text("1,871 instance types")).to_be_visible()
    expect(page.get_by_text("aws/karpenter-provider-aws")).to_be_visible()
    drop = page.get_by_role("tabpanel").locator("input[type=file]")

    drop.set_input_files(payloads({"prices.csv": "Type;Price\nm5.larg;0,05\n"}))
    expect(page.get_by_text("Nothing was loaded")).to_be_visible()
    settle(page)
    drop.set_input_files(payloads({"prices.csv": "Type;vCPUs;RAM (GB);Price\nm5.large;;;0,05\nzz9.big;4;16;0,2\n"}))
    expect(page.get_by_text("1 new, 1 changed")).to_be_visible()
    expect(page.get_by_text("1,872 instance types")).to_be_visible()

    enter(page, "Search", "gcp L4")
    expect(page.get_by_text("8 instance types", exact=True)).to_be_visible()
