"""Drive WebKit, the engine of Safari, on a display of its own."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.common.by import By


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).get_property("innerText")

    def board(self):
        squares = self.driver.execute_script(
            "return [...document.querySelectorAll('[data-square]')].map(each => each.classList[0])"
        )
        return "".join({"empty": "-", "black": "X", "white": "O"}[each] for each in squares)


@contextlib.contextmanager
def webkit(file):
    # Xvfb prints the number of a free display when it is ready.
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24"], stdout=subprocess.PIPE
    ) as screen:
        try:
            environment = os.environ | {
                "DISPLAY": f":{int(screen.stdout.readline())}",
                "HOME": str(Path.cwd()),
            }
            # With the driver's path given, Selenium looks for nothing on the network.
            service = WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with WebKitGTK(options=WebKitGTKOptions(), service=service) as driver:
                driver.implicitly_wait(120)  # only so that a broken test ends
                driver.set_window_size(1300, 950)
                driver.get(Path(file).absolute().as_uri())
                yield Tab(driver)
        finally:
            screen.terminate()
