"""Drives headless Chromium through its DevTools protocol, over a pipe. It opens no port and resolves no name."""

import base64
import json
import os
import subprocess
import tempfile


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ['sh', '-c', 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', 'sh', 'chromium', '--headless', '--no-sandbox',
             '--disable-gpu', '--disable-dev-shm-usage', '--disable-background-networking', '--disable-component-update',
             '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND', '--remote-debugging-pipe',
             f'--user-data-dir={self.profile.name}'], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.last_id, self.session = b'', [], 0, {}
        target = self.call('Target.createTarget', url='about:blank')
        self.session = self.call('Target.attachToTarget', flatten=True, **target)
        for domain in 'Page', 'Runtime', 'Log', 'Network':
            self.call(domain + '.enable')

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b'\0' not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, 'Chromium has ended'
            self.unread += more
        text, self.unread = self.unread.split(b'\0', 1)
        message = json.loads(text)
        if 'method' in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        self.process.stdin.write(json.dumps({'id': self.last_id, 'method': method, 'params': params, **self.session}).encode() + b'\0')
        while (message := self.receive()).get('id') != self.last_id:
            pass
        assert 'error' not in message, message
        return message['result']

    def open(self, path, width=1280, height=800):
        self.call('Emulation.setDeviceMetricsOverride', width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call('Page.navigate', url=path.resolve().as_uri())
        while not self.seen('Page.loadEventFired'):
            self.receive()

    def seen(self, *methods):
        return [event['params'] for event in self.events if event['method'] in methods]

    def evaluate(self, expression):
        reply = self.call('Runtime.evaluate', expression=expression, returnByValue=True)
        assert 'exceptionDetails' not in reply, reply
        return reply['result'].get('value')

    def texts(self, selector):
        return self.evaluate(f'[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.textContent)')

    def click(self, selector):
        """With the mouse, so that it fails on what cannot be seen."""
        x, y = self.evaluate(f'''{{ const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}''')
        for step in 'mousePressed', 'mouseReleased':
            self.call('Input.dispatchMouseEvent', type=step, x=x, y=y, button='left', clickCount=1)

    def type(self, selector, text):
        """Replaces what the field holds."""
        self.evaluate(f'{{ const field = document.querySelector({json.dumps(selector)}); field.focus(); field.select() }}')
        self.call('Input.insertText', text=text)

    def screenshot(self, **options):
        return base64.b64decode(self.call('Page.captureScreenshot', **options)['data'])

    def pdf(self):
        return base64.b64decode(self.call('Page.printToPDF')['data'])
