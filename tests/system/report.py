"""Opens the reports on made-up clusters in Chromium, and uses them. It writes into the working directory."""

import csv
import io
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from browser import Browser
from cluster import write_cluster

EVIDENCE = ['hosts', '--network', 'fabric.txt', '--runs', 'runs']
RULE_OF_FAULT = {
    'lose_gpu': 'differs-from-fleet', 'lose_gpu_link': 'gpu-links-fewer', 'halve_link': 'link-degraded',
    'unplug_port': 'port-down', 'slow_port': 'port-slow', 'spoil_memory': 'uncorrected-errors',
    'change_firmware': 'unlike-peers', 'swap_cables': 'network-off-rail', 'run_slowly': 'job-slow-host',
    'compute_wrongly': 'job-wrong-results', 'few_uplinks': 'network-few-uplinks'}
HOSTILE = ['</script><script>alert(1)</script>', '<img src="missing.png" onerror="alert(2)">', '<!-- contents -->',
           '</template></noscript></pre><b id="planted">', '"\'&amp;', '=1+1', '@SUM(A1)', 'a;=2+2', 'x' * 300, 'n\u00e4me\u2028']


def check(folder, arguments, status):
    done = subprocess.run(['topo', 'check', *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done
    return done.stdout


@contextmanager
def report_on(browser, folder, arguments, status):
    """Afterwards it demands that the page has asked for nothing and complained of nothing, and fits a phone."""
    check(folder, [*arguments, '-o', 'report.html'], status)
    page = folder / 'report.html'
    browser.open(page)
    yield page
    assert browser.seen('Runtime.exceptionThrown', 'Runtime.consoleAPICalled', 'Log.entryAdded') == []
    requests = [each['request']['url'] for each in browser.seen('Network.requestWillBeSent')]
    assert requests == [page.resolve().as_uri()], requests
    browser.open(page, width=360)
    assert browser.evaluate('document.documentElement.scrollWidth') <= 360


def listed_hosts(browser):
    return browser.texts('#hosts tbody td:first-child')


def use_table(browser, first, last, faulty):
    assert set(listed_hosts(browser)[:len(faulty)]) == faulty
    browser.click('#hosts th:first-child button')
    assert listed_hosts(browser)[0] == first
    browser.click('#hosts th:first-child button')
    assert listed_hosts(browser)[0] == last
    browser.type('#hosts input', last.upper())
    assert listed_hosts(browser) == [last]
    browser.type('#hosts input', 'no such thing')
    assert listed_hosts(browser) == []


def faulty_cluster(browser, count):
    folder = Path(f'faulty{count}')
    planted = write_cluster(folder, count, seed=count)
    faulty = {where for fault, where in planted.items() if fault != 'few_uplinks'}
    with report_on(browser, folder, EVIDENCE, 1) as page:
        assert page.stat().st_size < 3_000_000, page.stat().st_size
        assert browser.texts('h1') == [f'No: 7 of {count} hosts need repair']
        work = {(where, rule) for place, where in enumerate(browser.texts('#work .range'), 1)
                for rule in browser.texts(f'#work li:nth-child({place}) .rule')}
        assert work >= {(where, RULE_OF_FAULT[fault]) for fault, where in planted.items()}, work
        assert {where for where, _ in work} == set(planted.values())
        for part in '#costs li', '#unchecked li', '#work li':
            assert browser.evaluate(f'document.querySelector("{part}").getBoundingClientRect().bottom < innerHeight'), part
        assert len(browser.texts('#map .tile')) == count
        assert len(browser.texts('#map .tile:not(.healthy)')) == len(faulty)
        assert len(browser.texts('#designs svg')) == len(browser.texts('#runs tbody tr')) == 2
        pictures = dict(zip(browser.texts('#faults .range'), browser.texts('#faults svg')))
        assert 'missing !' in pictures[planted['lose_gpu']]
        assert 'uncorrected-errors !' in pictures[planted['spoil_memory']]
        assert planted['swap_cables'] in browser.texts('#wiring svg')[0]
        use_table(browser, f'gpu{1:0{len(str(count))}}', f'gpu{count}', faulty)
        browser.type('#hosts input', 'unhealthy link-degraded')
        assert listed_hosts(browser) == [planted['halve_link']]
        browser.click('#map .tile.degraded')
        assert browser.texts('#hosts tbody td:nth-child(2)') == [' degraded']
        assert browser.pdf().startswith(b'%PDF')
    return folder


def one_node(browser, folder):
    with report_on(browser, folder, ['hosts/gpu001.json'], 0):
        assert browser.texts('h1') == ['Yes: this host is healthy']
        assert 'no --network was given' in browser.texts('#unchecked')[0]
        assert len(browser.texts('#designs svg')) == 1
        use_table(browser, 'gpu001', 'gpu001', set())


def hostile_names(browser):
    folder = Path('hostile')
    write_cluster(folder, 32)
    nodes = [json.loads(file.read_text()) for file in sorted(folder.glob('hosts/*'))]
    for name, node in zip(HOSTILE, nodes):
        node.update(name=name, model=name, serial=name)
        node['gpus'][0].update(model=name, serial=name, slot=name, firmware=name)
        node['nics'][0]['ports'][0].update(name=name, up=False)
    (folder / 'stream').write_text(''.join(json.dumps(node) + '\n' for node in nodes))
    evidence = ['stream', *EVIDENCE[1:]]
    dump = folder / 'fabric.txt'
    dump.write_text(dump.read_text().replace('leaf0-1', HOSTILE[0]))
    with report_on(browser, folder, evidence, 1):
        assert browser.texts('img, #planted, body i:not(.strip i)') == [] and len(browser.texts('script')) == 2
        assert set(listed_hosts(browser)) >= set(HOSTILE[:-1]), listed_hosts(browser)
        browser.type('#hosts input', '</script>')
        assert listed_hosts(browser) == HOSTILE[:1]
    table = check(folder, [*evidence, '-f', 'csv'], 1)
    for separator in ',;':
        cells = [cell for row in csv.reader(io.StringIO(table), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple('=+-@'))]
    rows = list(csv.DictReader(io.StringIO(table)))
    assert len(rows) == 32 and {row['host'] for row in rows} >= {*HOSTILE[:5], "'=1+1"}


with Browser() as chromium:
    one_node(chromium, faulty_cluster(chromium, 256))
    hostile_names(chromium)
    faulty_cluster(chromium, 10000)
