import subprocess
import sys

import pytest

START = "import sys\nfrom featbench.cli.deferred_stats import *\ndefer_scipy_stats()\n"


def output_of(script):
    return subprocess.check_output([sys.executable, "-c", START + script], text=True).strip()


def test_the_svm_is_imported_without_it():
    script = "import sklearn.svm\nprint([name for name in sys.modules if 'scipy.stats.' in name])"
    assert output_of(script) == "[]"


@pytest.mark.parametrize(
    "script",
    [
        "import scipy.stats\nprint(scipy.stats.norm.cdf(0) * 4)",
        "from scipy import stats\nprint(stats.tmean([1, 3]))",
        "from scipy.stats import rankdata\nprint(rankdata([7, 5])[0])",
        "from scipy.stats.mstats import mquantiles\nprint(mquantiles([1, 2, 3])[1])",
        "from scipy.stats import *\nprint(iqr([1, 3, 5]))",
    ],
)
def test_every_way_of_importing_it_works(script):
    assert float(output_of(script)) == 2
