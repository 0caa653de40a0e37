"""The kind `network`: a small LSTM in 8 bits, which predicts without PyTorch."""

from parsuite.model.kinds.neural import NeuralModel
from parsuite.neural.network.inference import Inference
from parsuite.neural.network.weights import NetworkWeights


class Network(NeuralModel[NetworkWeights]):
    kind = "network"
    weights_class = NetworkWeights
    uses_torch = False

    def _new_inference(self) -> Inference:
        return Inference(self.network, projective=self.projective)
