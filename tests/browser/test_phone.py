"""Signing a phone in from the Access page's QR code."""

import io

import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tablewarden.service.storage.folder import Folder
from tests.browser.driver import INSECURE_HOST
from tests.harness import ServiceProcess
from tests.install.proxies import free_port

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Mobile/15E148 Safari/604.1"


def test_a_phone_signs_in_from_the_picture_and_reaches_every_tab(visitor, tmp_path):
    port = free_port()
    address = f"http://{INSECURE_HOST}:{port}"
    service = ServiceProcess(tmp_path, "--url", address)
    service.port, table = port, Folder(service.data).create_table("The Vale")
    desk = visitor(address, color_scheme="dark")
    phone = visitor(address, viewport={"width": 320, "height": 640}, user_agent=IPHONE)

    with service:
        desk.sign_in(service.data, table)
        desk.open(table, "access")
        desk.page.get_by_role("button", name="Make a link and QR code").click()
        picture = desk.page.get_by_role("img", name="QR code").screenshot()
        link = zxingcpp.read_barcode(Image.open(io.BytesIO(picture))).text

        desk.page.get_by_role("button", name="Copy").click()
        expect(desk.page.get_by_role("button", name="Copied")).to_be_visible()
        assert desk.flaws() == []
        notes = desk.context.new_page()
        notes.set_content("<input autofocus>")
        notes.press("input", "ControlOrMeta+v")
        expect(notes.locator("input")).to_have_value(link)

        phone.page.goto(link)
        phone.page.wait_for_url(f"{address}/t/{table}/console")
        for tab in phone.page.get_by_role("navigation", name="Pages").get_by_role("link").all():
            expect(tab).to_be_in_viewport(ratio=1)
        phone.page.get_by_role("link", name="Access").click()
        own = phone.page.get_by_role("listitem").filter(has_text="This browser")
        expect(own).to_contain_text("Safari on iPhone")
        assert phone.page.evaluate("document.documentElement.scrollWidth") == 320
