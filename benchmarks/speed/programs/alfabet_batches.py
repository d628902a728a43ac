"""ALFABET's own `predict` feeds its network one molecule at a time. This makes the same calls in batches."""

import sys

import pandas as pd
import tensorflow as tf

tf.config.threading.set_inter_op_parallelism_threads(1)
tf.config.threading.set_intra_op_parallelism_threads(1)
from alfabet.prediction import fragment_iterator, model, preprocessor  # noqa: E402

# One signature for every padded shape, or TensorFlow would trace the network again for each.
signature = {
    name: tf.TensorSpec([None, *shape], preprocessor.output_types[name])
    for name, shape in preprocessor.output_shapes.items()
}
network = tf.function(model, input_signature=[signature])
smiles = pd.read_csv(sys.argv[1])["smiles"].tolist()
fragments = pd.DataFrame([row for text in smiles for row in fragment_iterator(text)])
graphs = tf.data.Dataset.from_generator(
    lambda: (preprocessor.construct_feature_matrices(text, train=False) for text in smiles),
    output_types=preprocessor.output_types,
    output_shapes=preprocessor.output_shapes,
).padded_batch(64, preprocessor.padded_shapes(-1, -1), preprocessor.padding_values)
energies = [network(batch) for batch in graphs]
